from mvtui.cli.main import main

main()
