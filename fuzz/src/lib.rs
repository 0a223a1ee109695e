//! Generators and oracles that test darwinjit, and its fuzz targets.
