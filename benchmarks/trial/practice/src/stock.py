print("stock ok")
