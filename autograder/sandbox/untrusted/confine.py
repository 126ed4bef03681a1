"""Linux's means of confinement: Landlock for files, seccomp for all else, or an unprivileged user."""

import contextlib
import ctypes
import errno
import os
import signal
import stat
import struct
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

NOBODY = 65534

# Everything else is refused: sockets, new processes, signals to others, mounts, ownership, tracing.
_SYSCALLS = """
    access arch_prctl brk clock_getres clock_gettime clock_nanosleep close close_range dup dup2 dup3
    epoll_create1 epoll_ctl epoll_pwait epoll_wait exit exit_group faccessat faccessat2 fdatasync fstat
    fsync ftruncate futex getcpu getcwd getdents getdents64 getegid geteuid getgid getitimer getpid
    getppid getrandom getrlimit getrusage gettid gettimeofday getuid lseek lstat madvise mbind membarrier
    mmap mprotect mremap munmap nanosleep newfstatat pause poll ppoll pread64 pselect6 pwrite64 read
    readlink readlinkat readv rename renameat renameat2 restart_syscall rseq rt_sigaction rt_sigprocmask
    rt_sigreturn sched_getaffinity sched_yield select set_robust_list setitimer alarm sigaltstack stat
    statx sysinfo time times uname unlink unlinkat write writev chdir fchdir rmdir msync
""".split()  # noqa: SIM905
_CLONE_THREAD = 0x10000
_OWN_PID = 0x7ABCDEF1  # a placeholder in the compiled filter
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_libc = ctypes.CDLL(None, use_errno=True)


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def _prctl(option: int, first: int, second: Any = None) -> None:
    if _libc.prctl(option, ctypes.c_ulong(first), second, None, None):
        raise OSError(ctypes.get_errno(), "prctl failed")


def compile_filter(also_allowed: Sequence[str] = ()) -> bytes:
    """Compiles the seccomp program, once for all students. It is empty where libseccomp cannot."""
    try:
        return _compile_filter(also_allowed)
    except (ImportError, RuntimeError, OSError):
        return b""


def _compile_filter(also_allowed: Sequence[str]) -> bytes:
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EACCES))

    def allow(name: str, *conditions: Any) -> None:
        with contextlib.suppress(OSError):  # not every architecture has every call
            rules.add_rule(seccomp.ALLOW, name, *conditions)

    for name in (*_SYSCALLS, *also_allowed):
        allow(name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Landlock before version 3 does not stop O_TRUNC on a file opened for reading.
        for mask, value in ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)):
            allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, mask, value))
    for name, mode in (("mkdir", 1), ("mkdirat", 2)):  # the grader must be able to look inside
        allow(name, seccomp.Arg(mode, seccomp.MASKED_EQ, stat.S_IRWXU, stat.S_IRWXU))
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    allow("fcntl", seccomp.Arg(1, seccomp.LE, 4))  # duplicating and flags, but not F_SETOWN
    allow("fcntl", seccomp.Arg(1, seccomp.EQ, 1030))  # F_DUPFD_CLOEXEC
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    for name in ("kill", "tgkill"):
        allow(name, seccomp.Arg(0, seccomp.EQ, _OWN_PID))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # so that threads start through clone
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def apply_filter(program: bytes) -> None:
    """Puts this process under the compiled program for good."""
    program = program.replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)
    _prctl(_PR_SET_SECCOMP, 2, ctypes.byref(_Program(len(program) // 8, program)))


def file_rules(readable: set[Path], scratch: Path) -> Any:
    """Builds a Landlock ruleset to `apply()`. The scratch folder takes only plain files and folders."""
    from landlock import FSAccess, Ruleset

    ctypes.set_errno(0)  # the library takes any earlier errno for its own
    rules = Ruleset()
    for path in readable:
        rules.allow(path, rules=FSAccess.READ_FILE | (FSAccess.READ_DIR if path.is_dir() else 0))
    writing = FSAccess.READ_FILE | FSAccess.WRITE_FILE | (FSAccess.TRUNCATE & FSAccess.all())
    rules.allow(os.devnull, rules=writing)
    files = FSAccess.MAKE_REG | FSAccess.REMOVE_FILE | (FSAccess.REFER & FSAccess.all())
    folders = FSAccess.READ_DIR | FSAccess.MAKE_DIR | FSAccess.REMOVE_DIR
    rules.allow(scratch, rules=writing | files | folders)
    return rules


def become_nobody() -> None:
    """Gives up root for the user `nobody`."""
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)


def die_with_parent() -> None:
    """Has the kernel kill this process when its parent ends."""
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
