"""A reader for each image format, and a writer for TIFF, PNG and JPEG."""
