from genequorum.cli.main import main

main()
