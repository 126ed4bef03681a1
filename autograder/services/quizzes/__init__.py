"""Practice, sittings and quizzes on paper."""
