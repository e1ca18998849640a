"""A strict STM32F4 over Unicorn, which sits under pyocd as a debug probe."""
