services:
  web:
    image: nginx
    depends_on: [api]
  api:
    build: ./api
    environment:
      DATABASE_HOST: db
  db:
    image: postgres:16
