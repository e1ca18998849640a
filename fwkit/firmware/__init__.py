"""Building firmware: an app or the viewer, with board support, a renderer and artwork."""
