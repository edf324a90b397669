# cdm claims its own folders and keeps its own log, so Hydra writes nothing into a job's folder.
hydra:
  run:
    dir: ""
  sweep:
    dir: ""
  output_subdir: null
  job:
    name: cdm
    chdir: false
