image: nginx:1.25
replicas: 2
port: 80
