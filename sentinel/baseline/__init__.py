"""The reference that a model is compared with: its file, and how one is learnt."""
