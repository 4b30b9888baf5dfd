"""Fields that take their types from their uses."""


class Sprite:
    speed = 1

    def __init__(self, game, x, y):
        self.game = game
        self.x, self.y = x, y
        self.alive = True

    def update(self, dt):
        self.x += self.speed * dt


class Bat(Sprite):
    speed = 3

    def __init__(self, game, x):
        super().__init__(game, x, 0)
        self.hp = 2

    def bite(self):
        return self.hp


class Shot(Sprite):
    def update(self, dt):
        super().update(dt)
        for s in self.game.sprites:
            if isinstance(s, Bat):
                s.hp -= 1
                s.speed = 0
                self.game.score += 10


class Game:
    def __init__(self):
        self.sprites = []
        self.particles = []
        self.score = 0
        self.grid = [[0] * 2 for _ in range(2)]
        self.log = {}
        self.reset()

    def reset(self):
        self.level = 1
        self.sprites.append(Bat(self, 4))

    def update(self, dt):
        if len(self.sprites) < 2:
            self.sprites.append(Shot(self, 0.5, 1))
        for s in self.sprites:
            s.update(dt)
        for p in self.particles:
            p.update(dt)
            p.life -= 1
        self.particles = [p for p in self.particles if p.life > 0]
        self.grid[0][1] = self.sprites[0]
        self.log.setdefault("a", []).append(self.score)


def main():
    g = Game()
    g.update(0.5)
    g.update(0.5)
    print([s.x for s in g.sprites], g.score, g.sprites[0].bite(), g.level, g.log, g.particles)
    try:
        g.sprites[1].bite()
    except AttributeError as e:
        print(e)
