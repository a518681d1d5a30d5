"""The search for the settings that the user leaves open."""
