from hardware.cli import main

main()
