"""Every message between the trusted process and the student's.

A message is a label and a payload. The label's first word is its kind.

| From    | Label                 | Payload                                                         |
|---------|-----------------------|-----------------------------------------------------------------|
| trusted | `load`                | The code, and the functions that have stand-ins                 |
| student | `statement WEIGHT`    | The key of a top-level statement that it is about to run        |
| trusted | `reason`              | Why to skip that statement, or nothing                          |
| trusted | `begin QUESTION`      | Nothing. A new check starts, and every handle lapses            |
| trusted | `MODE TARGET`         | Arguments. The modes are listed on `Call`                       |
| trusted | `inspect INSTRUMENT`  | Arguments for a method of `Instruments`, after grading          |
| trusted | `cell`                | A notebook's cell to run, and any seed                          |
| trusted | `apply SECONDS`       | A notebook's function and its arguments, from one of its tests  |
| student | `printed`             | What the call has printed                                       |
| student | `deprecated`          | A warning about one of the student's lines                      |
| student | `library start`, `end` | Nothing. matplotlib is being imported, off the code's own clock |
| student | `remote INDEX METHOD` | Arguments for a check's function, or for a method of a `Remote` |
| either  | `stand-in FUNCTION`   | Arguments for the reference's version, passed on to its process |
| either  | `peer #INDEX`         | Arguments for a function that went to or came from a stand-in   |
| either  | `value`               | The answer to the latest request                                |
| either  | `error`               | The exception's type, a summary and the student's line          |

A target is `name`, `Class.method`, `#INDEX` for an object to which the check holds a handle, or
`#INDEX.member`. Requests nest: a side that waits for an answer serves any request that comes first.
"""

MAX_PRINTED = 2000  # characters that are kept of what one check prints
UNREAD_FILE = "the file could not be read"  # in a note, when parsing alone passed a limit
