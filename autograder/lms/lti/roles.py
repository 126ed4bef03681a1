"""Maps LTI's roles to the site's. Only roles in the course count, and the one with the least rights wins."""

_MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"


def site_role(roles: list[str]) -> str:
    """Returns "student", "marker", "ta" or "instructor", or nothing for an observer or an outsider."""
    main, kinds = set(), set()
    for role in roles:
        if role.startswith(f"{_MEMBERSHIP}/"):
            parent, _, kind = role.removeprefix(f"{_MEMBERSHIP}/").partition("#")
            main.add(parent.capitalize())
            kinds |= {kind} if parent.capitalize() == "Instructor" else set()
        else:
            main.add(role.removeprefix(f"{_MEMBERSHIP}#"))  # Moodle's roster gives the bare names
    if "Learner" in main:
        return "student"
    if kinds - {"TeachingAssistant", "PrimaryInstructor"}:
        return "marker"
    if "TeachingAssistant" in kinds or "TeachingAssistant" in main:  # Canvas calls a TA an instructor too
        return "ta"
    return "instructor" if main & {"Instructor", "Administrator"} else ""
