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
  callbacks:
    brief_return:  # listed first, so that it runs after any of the user's
      _target_: cdm_cli.cli.launch.BriefReturn
