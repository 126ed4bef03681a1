"""The addresses that an LMS calls, and the page on which staff link the term to it."""
