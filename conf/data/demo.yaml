defaults:
  - base/reading@_here_
  - _self_

name: demo
