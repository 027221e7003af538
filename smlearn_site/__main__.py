from smlearn_site.entry import main

main()
