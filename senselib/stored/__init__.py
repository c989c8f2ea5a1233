"""What senselib keeps on storage, and the rules for replacing it. Imports no Spark."""
