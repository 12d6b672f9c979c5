"""The scripted player of Bang!."""
