"""What Unicorn lacks of a Cortex-M4: exceptions, the system registers and the debug units."""
