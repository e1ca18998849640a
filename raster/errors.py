"""What goes wrong with artwork, fonts and scenes."""


class SceneError(Exception):
    """Artwork, a font or a scene cannot be read or drawn."""
