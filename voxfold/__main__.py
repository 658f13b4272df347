from voxfold.cli import main

main()
