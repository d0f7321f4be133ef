dist:
	@mkdir -p out && tar cf out/shop.tar src && echo "wrote out/shop.tar"
