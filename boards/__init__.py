"""What the hardware is: board descriptions, what derives from them, and board support."""
