name: suite
id: ???  # one of the games in conf/suite.yaml, such as nim
