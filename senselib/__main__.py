from senselib.cli import main

main()
