# A simulated machine, with no privileges.
services:
  gputally:
    command: [--demo]
    pid: !reset null
    user: !reset null
    volumes: !reset []
    devices: !reset []
    cap_add: !reset []
    security_opt: !override ["no-new-privileges:true"]
