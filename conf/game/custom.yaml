name: custom
path: ???  # FILE.py:Class, or package.module:Class
args: {}  # the class's arguments: +game.args.NAME=VALUE
