"""`mlcourse import`: an otter-assign or nbgrader notebook becomes an assignment."""
