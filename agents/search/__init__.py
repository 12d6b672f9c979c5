"""Players that search ahead through an engine, in games of perfect information."""
