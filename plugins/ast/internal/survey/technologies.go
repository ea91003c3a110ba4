package survey

import (
	"strings"

	"repoatlas/contracts/gen/surveyv1"
)

type technology struct {
	name string
	kind surveyv1.TechnologyKind
	// compiledAway marks a framework that applications list among their development dependencies.
	compiledAway bool
}

// technologies maps an ecosystem and a dependency to what it means for the stack. Other
// dependencies are not lost: a report names the most imported ones.
var technologies = index([]shelf{
	{"npm", framework, false, `react=React, vue=Vue, @angular/core=Angular, solid-js=Solid, preact=Preact, lit=Lit, next=Next.js,
		@remix-run/react=Remix, @tanstack/react-start=TanStack Start, react-native=React Native, expo=Expo, express=Express,
		fastify=Fastify, koa=Koa, hono=Hono, @nestjs/core=NestJS, @hapi/hapi=hapi, elysia=Elysia, @trpc/server=tRPC,
		graphql=GraphQL, socket.io=Socket.IO, @prisma/client=Prisma, drizzle-orm=Drizzle, typeorm=TypeORM, mongoose=Mongoose,
		sequelize=Sequelize, @modelcontextprotocol/sdk=MCP SDK, ink=Ink, @oclif/core=oclif`},
	{"npm", framework, true, `svelte=Svelte, @sveltejs/kit=SvelteKit, nuxt=Nuxt, astro=Astro, electron=Electron,
		react-scripts=Create React App, tailwindcss=Tailwind CSS, @tauri-apps/api=Tauri`},
	{"npm", buildTool, false, `vite=Vite, webpack=webpack, rollup=Rollup, rolldown=Rolldown, esbuild=esbuild, tsup=tsup, tsdown=tsdown,
		parcel=Parcel, @rspack/core=Rspack, unbuild=unbuild, turbo=Turborepo, nx=Nx, lerna=Lerna, gulp=gulp`},
	{"npm", testTool, false, `vitest=Vitest, jest=Jest, mocha=Mocha, ava=AVA, jasmine=Jasmine, tap=tap, uvu=uvu, karma=Karma,
		@playwright/test=Playwright, playwright=Playwright, playwright-chromium=Playwright, cypress=Cypress`},

	{"go", framework, false, `github.com/gin-gonic/gin=Gin, github.com/labstack/echo=Echo, github.com/gofiber/fiber=Fiber,
		github.com/go-chi/chi=chi, github.com/gorilla/mux=gorilla/mux, google.golang.org/grpc=gRPC, connectrpc.com/connect=Connect,
		github.com/spf13/cobra=Cobra, github.com/urfave/cli=urfave/cli, github.com/charmbracelet/bubbletea=Bubble Tea,
		gorm.io/gorm=GORM, entgo.io/ent=ent, github.com/jackc/pgx=pgx, github.com/lib/pq=PostgreSQL, k8s.io/client-go=client-go,
		sigs.k8s.io/controller-runtime=controller-runtime, github.com/hashicorp/go-plugin=go-plugin,
		github.com/modelcontextprotocol/go-sdk=MCP SDK`},
	{"go", buildTool, false, `github.com/magefile/mage=Mage`},
	{"go", testTool, false, `github.com/stretchr/testify=Testify, github.com/onsi/ginkgo=Ginkgo, github.com/frankban/quicktest=quicktest`},

	{"python", framework, false, `django=Django, djangorestframework=Django REST framework, flask=Flask, fastapi=FastAPI,
		starlette=Starlette, litestar=Litestar, sanic=Sanic, quart=Quart, tornado=Tornado, aiohttp=aiohttp, werkzeug=Werkzeug,
		jinja2=Jinja, click=Click, typer=Typer, sqlalchemy=SQLAlchemy, sqlmodel=SQLModel, pydantic=Pydantic, celery=Celery,
		scrapy=Scrapy, streamlit=Streamlit, textual=Textual, numpy=NumPy, pandas=pandas, torch=PyTorch, tensorflow=TensorFlow, jax=JAX`},
	{"python", buildTool, false, `setuptools=setuptools, hatchling=Hatch, flit-core=Flit, maturin=maturin, scikit-build-core=scikit-build`},
	{"python", testTool, false, `pytest=pytest, tox=tox, nox=nox, hypothesis=Hypothesis`},

	{"cargo", framework, false, `tokio=Tokio, axum=axum, actix-web=Actix Web, rocket=Rocket, warp=warp, tonic=tonic, clap=clap,
		serde=Serde, diesel=Diesel, sqlx=SQLx, bevy=Bevy, tauri=Tauri, ratatui=Ratatui, pyo3=PyO3, wasm-bindgen=wasm-bindgen`},
	{"cargo", testTool, false, `criterion=Criterion, proptest=proptest, insta=insta`},

	{"maven", framework, false, `org.springframework.boot=Spring Boot, org.springframework=Spring, io.quarkus=Quarkus,
		io.micronaut=Micronaut, io.dropwizard=Dropwizard, io.vertx=Vert.x, io.netty=Netty, io.grpc=gRPC, io.ktor=Ktor,
		org.hibernate=Hibernate, info.picocli=picocli, com.android=Android`},
	{"maven", testTool, false, `junit=JUnit, org.junit=JUnit, org.testng=TestNG, org.mockito=Mockito, org.testcontainers=Testcontainers`},
})

// A shelf lists technologies of one kind as "dependency=Name", with commas between.
type shelf struct {
	ecosystem    string
	kind         surveyv1.TechnologyKind
	compiledAway bool
	list         string
}

func index(shelves []shelf) map[[2]string]technology {
	indexed := map[[2]string]technology{}
	for _, s := range shelves {
		for item := range strings.SplitSeq(s.list, ",") {
			dependency, name, _ := strings.Cut(strings.TrimSpace(item), "=")
			indexed[[2]string{s.ecosystem, dependency}] = technology{name, s.kind, s.compiledAway}
		}
	}
	return indexed
}
