"""What all neural models share: word pieces, the encoder, the training loop, the runtimes."""
