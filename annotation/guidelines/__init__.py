"""What annotators are asked to do, in versions."""
