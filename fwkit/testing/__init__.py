"""What the pytest plugin does once a test asks for one of its fixtures."""
