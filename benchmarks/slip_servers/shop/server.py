from shop.app import create_server

if __name__ == "__main__":
    create_server().run()
