"""What one person at the table is told and shown. Nothing reaches a person but through a view."""
