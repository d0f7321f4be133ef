from warm_tui.cli.main import main

main()
