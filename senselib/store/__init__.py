"""What senselib keeps on disk: models, a build's stages and output tables, and writing them safely."""
