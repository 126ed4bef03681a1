"""Every message between the trusted process and the student's.

A message is a label and a payload. The label's first word is its kind.

| From    | Label                    | Payload                                                |
|---------|--------------------------|--------------------------------------------------------|
| trusted | `load`                   | The code, and the functions that have stand-ins        |
| student | `statement WEIGHT`       | The key of a top-level statement that it is about to run |
| trusted | `reason`                 | Why to skip that statement, or nothing                 |
| trusted | `begin QUESTION`         | Nothing. A new check starts                            |
| trusted | `MODE FUNCTION`          | Arguments. The modes are listed on `Call`              |
| trusted | `inspect INSTRUMENT`     | Arguments for a method of `Instruments`, after grading |
| student | `printed`                | What the call has printed                              |
| student | `remote INDEX METHOD`    | Arguments for a method of a `Remote`                   |
| student | `stand-in FUNCTION`      | Arguments for the reference's version of a function    |
| either  | `value`                  | The answer to the latest request                       |
| either  | `error`                  | The exception's type, a summary and the student's line |
"""

MAX_PRINTED = 2000  # characters that are kept of what one check prints
