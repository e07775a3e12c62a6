"""STAMP's training stages: the author classifier, the teacher corpus, SFT, GRPO and batch generation."""
