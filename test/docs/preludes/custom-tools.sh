TOKEN=made-up-for-the-manual
