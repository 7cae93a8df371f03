"""What our networks share: one skeleton, one training loop and one sparse product."""
