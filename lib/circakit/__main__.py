from circakit.cli import main

main()
