"""Training the segmentation networks. Only `unet` and `fitting` need the `train` extra."""
