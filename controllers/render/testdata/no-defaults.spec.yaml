image: nginx:1.25
port: 80
defaults: None
containerName: server
selectorLabels: {app: shop, tier: front}
