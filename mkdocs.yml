site_name: mlcourse
site_dir: build/manual
strict: true
theme: {name: readthedocs, highlightjs: false}  # so that a page fetches nothing from elsewhere
extra_css: [manual.css]
use_directory_urls: false
validation: {omitted_files: warn, anchors: warn, unrecognized_links: warn}
exclude_docs: |
  /reference.py
  __pycache__/
not_in_nav: /example/
nav:
  - index.md
  - install.md
  - Tutorial: tutorial.md
  - For instructors:
      - Running a course: instructors.md
      - handouts.md
      - authoring.md
      - question-kinds.md
      - notebooks.md
      - verification.md
      - quizzes.md
      - term.md
  - For teaching assistants:
      - Grading an assignment: tas.md
      - marking.md
      - gradebook.md
      - report.md
      - integrity.md
      - canvas.md
      - gradescope.md
  - For students:
      - Doing an assignment: students.md
  - For whoever runs the site:
      - site.md
      - deployment.md
      - lti.md
      - single-sign-on.md
  - Reference:
      - commands.md
      - grading.yml: grading-yml.md
      - api.md
      - submissions.md
      - habits.md
      - ledger.md
      - glossary.md
  - Design:
      - architecture.md
      - confinement.md
      - diagnosis.md
      - performance.md
      - results.md
      - untested.md
      - contributing.md
