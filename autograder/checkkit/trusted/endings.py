"""Says why a student's process ended, in the same words on every system."""

import signal

_CRASHES = {
    "SIGABRT": "Aborted",
    "SIGBUS": "Bus error",
    "SIGFPE": "Floating point exception",
    "SIGILL": "Illegal instruction",
    "SIGKILL": "Killed",
    "SIGSEGV": "Segmentation fault",
}
# Windows has no such signals: a crashed process exits with the NTSTATUS of the error.
_WINDOWS_ERRORS = range(0xC0000000, 0xD0000000)
_WINDOWS_SIGNALS = {
    0xC0000005: "SIGSEGV",  # access violation
    0xC0000006: "SIGBUS",  # a page could not be read in
    0xC000001D: "SIGILL",
    0xC0000094: "SIGFPE",  # integer division by zero
    0xC00000FD: "SIGSEGV",  # stack overflow
    0xC0000374: "SIGABRT",  # heap corruption
    0xC0000409: "SIGABRT",  # what abort() raises
}


def describe_exit(code: int) -> str:
    """Completes "Your function ..." for an exit code as `subprocess` gives it."""
    if code in _WINDOWS_ERRORS:
        crash = _CRASHES.get(_WINDOWS_SIGNALS.get(code, ""), f"Windows error 0x{code:X}")
    elif code < 0:
        names = {number.value: number.name for number in signal.Signals}
        crash = _CRASHES.get(names.get(-code, "")) or str(signal.strsignal(-code))
    else:
        return f"ended the Python process with exit code {code}, as os._exit does"
    return f"crashed the Python process ({crash})"
