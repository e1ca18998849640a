"""The rasteriser's arithmetic on the host: the same bits as the device, without its tricks."""
