"""The reference that a model is compared with: its file, its recording, "has it changed?" and "is it worse?"."""
