"""The pages of practice and sittings, for students and for staff."""
