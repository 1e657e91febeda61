from quoth.cli.main import main

main(prog_name="quoth")
