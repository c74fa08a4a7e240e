"""Questions with known answers, and their grading. No I/O."""
