page: It works
