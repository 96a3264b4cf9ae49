"""What torch_musa adds to torch.utils."""
